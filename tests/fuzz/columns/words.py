"""Finds and replaces the names in lines of Fortran. Components and quoted text are left alone."""

import re

NAME = re.compile(r"'[^']*'|(?<![\w%.])[a-z]\w*")


def words_in(lines):
    return {word for line in lines for word in NAME.findall(line)}


def replace_words(lines, replacements):
    return [NAME.sub(lambda word: replacements.get(word[0], word[0]), line) for line in lines]
