"""`python -m vclab` is the `vclab` command."""

from vclab.cli import main

if __name__ == "__main__":
    main()
