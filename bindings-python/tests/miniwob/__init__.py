"""Solves MiniWoB++ tasks with small scripts that know only a task's sentence and what surehand answers.

This shadows the `miniwob` package from PyPI, of which only the pages are used.
"""
