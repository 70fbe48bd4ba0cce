"""One module per group of commands. Each imports what is slow inside its functions, so that --help stays quick."""
