#!/usr/bin/env python3
"""Marks a folder of submissions: grade.py LESSON DIR [--timeout SECONDS]. It is `adrepl grade`."""

import shutil
import subprocess
import sys

if __name__ == "__main__":
    adrepl: str = shutil.which("adrepl") or sys.exit("adrepl is not on PATH")
    sys.exit(subprocess.call([adrepl, "grade", *sys.argv[1:]]))
