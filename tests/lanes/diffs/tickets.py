from lanes.models import Audit, Project, State, Ticket


def ticket_for(repo, base, commit):
    """Halted, so that a running engine leaves it alone."""
    project = Project.objects.create(name="shop", path=str(repo.path), target_branch="main")
    ticket = Ticket.objects.create(project=project, task="Clamp discounts", state=State.HALTED)
    return resubmit(ticket, base, commit)


def resubmit(ticket, base, commit):
    ends = {"head": commit, "commit": commit, "base": base, "target": base}
    ticket.audit = Audit.objects.create(ticket=ticket, verdict="passed", **ends)
    ticket.save()
    return ticket
