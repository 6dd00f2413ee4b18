from lanes.models.approval import Approval
from lanes.models.audit import Audit
from lanes.models.consultation import Consultation
from lanes.models.delivery import Delivery
from lanes.models.finding import Finding
from lanes.models.fleet import FileLock, Fleet, QuotaStop
from lanes.models.forge import ForgeLink, ImportedIssue, PullRequest
from lanes.models.grant import Grant
from lanes.models.incident import Incident, Quarantine
from lanes.models.lane import Lane
from lanes.models.plan import Plan
from lanes.models.project import Project, Role
from lanes.models.reading import LineComment, Look, ViewedFile
from lanes.models.release import Action, Attempt, Purpose, Release
from lanes.models.report import Report
from lanes.models.review import Review, Reviewer, Submission
from lanes.models.run import Ending, Run
from lanes.models.ticket import State, Ticket

__all__ = [
    "Action",
    "Approval",
    "Attempt",
    "Audit",
    "Consultation",
    "Delivery",
    "Ending",
    "FileLock",
    "Finding",
    "Fleet",
    "ForgeLink",
    "Grant",
    "ImportedIssue",
    "Incident",
    "Lane",
    "LineComment",
    "Look",
    "Plan",
    "Project",
    "PullRequest",
    "Purpose",
    "Quarantine",
    "QuotaStop",
    "Release",
    "Report",
    "Review",
    "Reviewer",
    "Role",
    "Run",
    "State",
    "Submission",
    "Ticket",
    "ViewedFile",
]
