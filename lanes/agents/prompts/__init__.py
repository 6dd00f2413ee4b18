"""The words that agents are given."""

from lanes.agents.prompts.brief import Place, brief_prompt, tools_prompt
from lanes.agents.prompts.evidence import audit_evidence, fenced
from lanes.agents.prompts.sequel import (
    REPORT_AGAIN,
    changed_rules_prompt,
    earlier_messages_prompt,
    findings_prompt,
    resume_prompt,
    succession_prompt,
)

__all__ = [
    "REPORT_AGAIN",
    "Place",
    "audit_evidence",
    "brief_prompt",
    "changed_rules_prompt",
    "earlier_messages_prompt",
    "fenced",
    "findings_prompt",
    "joined",
    "resume_prompt",
    "succession_prompt",
    "tools_prompt",
]


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, sections))) + "\n"
