"""From text to tokens and mentions."""
