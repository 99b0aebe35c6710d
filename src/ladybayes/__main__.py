"""`python -m ladybayes` is the command line."""

from ladybayes.cli import main

if __name__ == "__main__":
    main()
