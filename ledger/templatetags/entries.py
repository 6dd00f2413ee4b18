from django import template

from ledger.remarks import corrections_of
from ledger.search.highlight import Highlighter

register = template.Library()
register.simple_tag(corrections_of, name="corrections")
register.filter("excerpt", lambda entry: Highlighter([]).excerpt(entry))
