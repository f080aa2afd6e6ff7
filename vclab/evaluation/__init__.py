"""Objective measures of converted speech."""
