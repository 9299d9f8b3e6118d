"""From mentions to the vectors that methods work on."""
