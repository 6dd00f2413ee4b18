"""What the baseline's card says of the project's commands."""

from django import template

from lanes.detection import better_commands, names_no_tests

register = template.Library()
register.simple_tag(better_commands)
register.filter(names_no_tests)
