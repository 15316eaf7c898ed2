# Included by each lab's Makefile: hands every target to the top Makefile, for this lab.

.PHONY: all run bench sanitize profile handout gradescope test lint format toolkit clean help
TOP_MAKE := $(MAKE) --no-print-directory -C ../.. LAB=$(notdir $(CURDIR))

all:
	+@$(TOP_MAKE) lab

run bench sanitize profile handout gradescope test lint format toolkit clean help:
	+@$(TOP_MAKE) $@
