from ledger.models.entry import Entry
from ledger.models.rule import Rule
from ledger.models.skill import Skill

__all__ = ["Entry", "Rule", "Skill"]
