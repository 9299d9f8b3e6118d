"""One module for each subcommand of `wsd`, holding a function of the same name."""
