#!/usr/bin/env python
from evenhand.cli import main

if __name__ == "__main__":
    main()
