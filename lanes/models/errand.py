from django.db import models

from lanes.models.run import Run


class Errand(models.Model):
    """Something that one fresh agent is asked. With no run, it waits for one."""

    run = models.OneToOneField(Run, models.PROTECT, null=True, related_name="%(class)s")
    crashes = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True
