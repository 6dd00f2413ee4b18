"""Who is acting. An actor comes from a credential, never from what anybody wrote."""

from dataclasses import dataclass


class Refusal(Exception):
    """An action was not taken. The message tells a person or an agent why, and what to do."""


@dataclass(frozen=True)
class Actor:
    name: str
    is_person: bool = False

    def must_be_person(self, doing: str) -> None:
        if not self.is_person:
            raise Refusal(f"Only the signed-in person can {doing}.")


# Only the sign-in guard hands this one out.
PERSON = Actor("person", is_person=True)
COMMAND_LINE = Actor("command line")
SENTINEL = Actor("sentinel")
STRANGER = Actor("not signed in")
