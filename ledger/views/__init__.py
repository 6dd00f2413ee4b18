"""Thin: parse, call one action, render."""
