import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("head", models.TextField()),
                ("commit", models.TextField(default="")),
                ("target", models.TextField(default="")),
                ("base", models.TextField(default="")),
                ("fresh", models.BooleanField(default=False)),
                ("checks", models.JSONField(default=list)),
                ("verdict", models.TextField(default="")),
                ("acknowledged", models.JSONField(default=list)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Consultation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("crashes", models.PositiveIntegerField(default=0)),
                ("words", models.TextField()),
                ("answer", models.TextField(default="")),
                ("remark", models.TextField(default="")),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(db_index=True, null=True)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("is_over", models.BooleanField(default=False)),
                ("problem", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="Fleet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("paused", models.BooleanField(default=False)),
                ("daily_dollars", models.FloatField(default=100)),
                ("disk_gigabytes", models.FloatField(default=100)),
                ("disk_use", models.JSONField(default=dict)),
                ("webhook", models.TextField(blank=True, default="")),
            ],
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("words", models.TextField()),
                ("paths", models.TextField()),
                ("max_files", models.PositiveIntegerField()),
                ("max_lines", models.PositiveIntegerField()),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("active", "Active"),
                            ("suspended", "Suspended"),
                            ("revoked", "Revoked"),
                        ],
                        default="active",
                    ),
                ),
                ("escapes_seen", models.PositiveIntegerField(default=0)),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("change", "Change"),
                            ("exploration", "Exploration"),
                            ("elsewhere", "Elsewhere"),
                        ],
                        default="change",
                    ),
                ),
                (
                    "process",
                    models.TextField(
                        blank=True, choices=[("direct", "Direct"), ("paired", "Paired")], default=""
                    ),
                ),
                ("task", models.TextField()),
                ("touch", models.TextField(blank=True, default="")),
                ("rails", models.TextField(blank=True, default="")),
                ("done", models.TextField(blank=True, default="")),
                ("description", models.TextField(blank=True, default="")),
                ("outside_blockers", models.JSONField(default=list)),
                ("priority", models.IntegerField(default=0)),
                ("agent", models.TextField(blank=True, default="")),
                ("model", models.TextField(blank=True, default="")),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("draft", "Draft"),
                            ("queued", "Queued"),
                            ("working", "Working"),
                            ("paused", "Paused"),
                            ("halted", "Halted"),
                            ("auditing", "Auditing"),
                            ("reviewing", "In review"),
                            ("at_gate", "At the gate"),
                            ("merging", "Merging"),
                            ("merged", "Merged"),
                            ("finished", "Finished"),
                            ("rejected", "Rejected"),
                        ],
                        default="draft",
                    ),
                ),
                ("remark", models.TextField(default="")),
                ("ending", models.TextField(default="")),
                ("inbox", models.TextField(default="")),
                ("wanted_scope", models.TextField(default="")),
                ("returns", models.PositiveIntegerField(default=0)),
                ("restarts", models.PositiveIntegerField(default=0)),
                ("branch", models.TextField(default="")),
                ("head", models.TextField(default="")),
                ("branch_tip", models.TextField(default="")),
                ("rehearsal", models.JSONField(default=dict)),
                ("merge_commit", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.audit",
                    ),
                ),
                ("blockers", models.ManyToManyField(related_name="dependents", to="lanes.ticket")),
                (
                    "goal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="drafts",
                        to="lanes.consultation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("path", models.TextField(unique=True)),
                ("target_branch", models.TextField()),
                ("setup_command", models.TextField(blank=True, default="")),
                ("test_command", models.TextField(blank=True, default="")),
                ("gate_commands", models.TextField(blank=True, default="")),
                ("test_paths", models.TextField(blank=True, default="")),
                ("forbidden_paths", models.TextField(blank=True, default="")),
                ("acknowledged_failures", models.TextField(blank=True, default="")),
                ("check_slots", models.PositiveIntegerField(default=1)),
                ("check_minutes", models.PositiveIntegerField(default=30)),
                ("keeps_checks_here", models.BooleanField(default=False)),
                ("sent_to_workers", models.TextField(blank=True, default="")),
                ("copied_files", models.TextField(blank=True, default="")),
                ("variables", models.TextField(blank=True, default="")),
                ("allowed_paths", models.TextField(blank=True, default="")),
                ("shown_paths", models.TextField(blank=True, default="")),
                ("may_run_unsandboxed", models.BooleanField(default=False)),
                ("coder_agent", models.TextField(blank=True, default="")),
                ("coder_model", models.TextField(blank=True, default="")),
                ("coder_command", models.TextField(blank=True, default="")),
                ("reviewer_agent", models.TextField(blank=True, default="")),
                ("reviewer_model", models.TextField(blank=True, default="")),
                ("reviewer_command", models.TextField(blank=True, default="")),
                ("planner_agent", models.TextField(blank=True, default="")),
                ("planner_model", models.TextField(blank=True, default="")),
                ("planner_command", models.TextField(blank=True, default="")),
                ("use_api_key", models.BooleanField(default=False)),
                ("lint_command", models.TextField(blank=True, default="")),
                ("allowed_commands", models.TextField(blank=True, default="")),
                ("dev_command", models.TextField(blank=True, default="")),
                ("mcp_servers", models.JSONField(blank=True, default=dict)),
                ("lane_slots", models.PositiveIntegerField(default=8)),
                ("gate_limit", models.PositiveIntegerField(default=20)),
                ("max_minutes", models.PositiveIntegerField(default=120)),
                ("max_turns", models.PositiveIntegerField(default=300)),
                ("max_dollars", models.FloatField(default=20)),
                ("silence_minutes", models.PositiveIntegerField(default=20)),
                ("review_rounds", models.PositiveIntegerField(default=3)),
                ("is_paired_by_default", models.BooleanField(default=False)),
                ("squash", models.BooleanField(default=False)),
                ("batching", models.BooleanField(default=False)),
                ("verify_command", models.TextField(blank=True, default="")),
                ("baseline", models.JSONField(default=dict)),
                ("baselines_asked", models.PositiveIntegerField(default=0)),
                ("seen_target", models.TextField(default="")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="QuotaStop",
            fields=[
                ("account", models.TextField(primary_key=True, serialize=False)),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "audit",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="lanes.audit",
                    ),
                ),
                ("tree", models.TextField()),
                ("paths", models.JSONField(default=list)),
                ("is_capped", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Lane",
            fields=[
                (
                    "ticket",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="lane",
                        serialize=False,
                        to="lanes.ticket",
                    ),
                ),
                ("slot", models.PositiveIntegerField(unique=True)),
                ("port", models.PositiveIntegerField()),
                ("base", models.TextField(default="")),
                ("is_set_up", models.BooleanField(default=False)),
                ("is_serving", models.BooleanField(default=False)),
                ("kept_because", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="ImportedIssue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repository_url", models.TextField()),
                ("number", models.PositiveBigIntegerField()),
                (
                    "ticket",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="issue",
                        to="lanes.ticket",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="consultation",
            name="ticket",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="questions",
                to="lanes.ticket",
            ),
        ),
        migrations.AddField(
            model_name="audit",
            name="ticket",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="audits",
                to="lanes.ticket",
            ),
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("override", models.TextField(default="")),
                (
                    "outcome",
                    models.TextField(
                        choices=[("waiting", "Waiting"), ("used", "Used"), ("void", "Void")],
                        default="waiting",
                    ),
                ),
                ("landing", models.JSONField(default=dict)),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("landed_at", models.DateTimeField(null=True)),
                ("owed_note", models.TextField(default="")),
                (
                    "audit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="approvals",
                        to="lanes.audit",
                    ),
                ),
                (
                    "grant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="approvals",
                        to="lanes.grant",
                    ),
                ),
                (
                    "revert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reverted",
                        to="lanes.ticket",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="approvals",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="LineComment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("commit", models.TextField()),
                ("path", models.TextField()),
                ("line", models.PositiveIntegerField()),
                ("is_on_old_side", models.BooleanField(default=False)),
                ("quoted", models.TextField(default="")),
                ("text", models.TextField()),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="comments",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["path", "line", "id"],
            },
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("base", models.TextField()),
                ("commit", models.TextField()),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="looks",
                        to="lanes.ticket",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("segments", models.JSONField(default=list)),
                ("objections", models.TextField(default="")),
                ("agreed_by", models.TextField(default="")),
                ("approvals", models.JSONField(default=list)),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="plans",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="ticket",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="tickets",
                to="lanes.project",
            ),
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.TextField()),
                ("suspicions", models.JSONField(default=list)),
                ("is_mended", models.BooleanField(default=False)),
                ("frozen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("resumed_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="incidents",
                        to="lanes.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="grant",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="grants",
                to="lanes.project",
            ),
        ),
        migrations.CreateModel(
            name="ForgeLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[("github", "GitHub"), ("gitea", "Gitea"), ("forgejo", "Forgejo")]
                    ),
                ),
                ("url", models.TextField()),
                ("api_url", models.TextField()),
                ("lands_by_pull_request", models.BooleanField(default=False)),
                ("problem", models.TextField(default="")),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="forge",
                        to="lanes.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FileLock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="locks",
                        to="lanes.ticket",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="consultation",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="consultations",
                to="lanes.project",
            ),
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "purpose",
                    models.TextField(
                        choices=[
                            ("push", "Push"),
                            ("deploy", "Deploy"),
                            ("evaluation", "Evaluation"),
                            ("other", "Tag, release or other"),
                            ("verify", "Verify"),
                        ]
                    ),
                ),
                ("command", models.TextField()),
                ("keys", models.TextField(blank=True, default="")),
                ("minutes", models.PositiveIntegerField(default=60)),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to="lanes.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="PullRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("branch", models.TextField(unique=True)),
                ("number", models.PositiveBigIntegerField(default=0)),
                ("url", models.TextField(default="")),
                (
                    "state",
                    models.TextField(
                        choices=[("open", "Open"), ("merged", "Merged"), ("closed", "Closed")],
                        default="open",
                    ),
                ),
                ("status", models.JSONField(default=list)),
                ("checks", models.JSONField(default=list)),
                ("checks_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("offered", models.JSONField(default=dict)),
                ("reviews_seen", models.JSONField(default=list)),
                ("remark", models.TextField(default="")),
                ("problem", models.TextField(default="")),
                ("is_done", models.BooleanField(db_index=True, default=False)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.approval",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pull_requests",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "purpose",
                    models.TextField(
                        choices=[
                            ("push", "Push"),
                            ("deploy", "Deploy"),
                            ("evaluation", "Evaluation"),
                            ("other", "Tag, release or other"),
                            ("verify", "Verify"),
                        ]
                    ),
                ),
                ("proposer", models.TextField()),
                ("reason", models.TextField(default="")),
                ("commit", models.TextField(default="")),
                ("steps", models.JSONField(default=list)),
                ("keys", models.TextField(default="")),
                ("minutes", models.PositiveIntegerField(default=60)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("approved", "Approved"),
                            ("running", "Running"),
                            ("done", "Succeeded"),
                            ("failed", "Failed"),
                            ("unknown", "Unknown"),
                            ("declined", "Declined"),
                        ],
                        default="proposed",
                    ),
                ),
                ("remark", models.TextField(default="")),
                ("is_dismissed", models.BooleanField(default=False)),
                ("has_checkout", models.BooleanField(default=False)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "action",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="releases",
                        to="lanes.action",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="lanes.project",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Quarantine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", models.JSONField(default=list)),
                ("reviewers", models.JSONField(default=list)),
                (
                    "state",
                    models.TextField(
                        choices=[
                            ("held", "Held"),
                            ("deriving", "Deriving"),
                            ("derived", "Derived"),
                        ],
                        default="held",
                    ),
                ),
                ("checks", models.JSONField(default=list)),
                (
                    "audit",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quarantines",
                        to="lanes.audit",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quarantines",
                        to="lanes.incident",
                    ),
                ),
                (
                    "merge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quarantines",
                        to="lanes.approval",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quarantines",
                        to="lanes.release",
                    ),
                ),
                (
                    "repeat",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.release",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="approval",
            name="deployed",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="lanes.release",
            ),
        ),
        migrations.AddField(
            model_name="approval",
            name="pushed",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="lanes.release",
            ),
        ),
        migrations.AddField(
            model_name="approval",
            name="verified",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="lanes.release",
            ),
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(default="")),
                ("problem", models.TextField(default="")),
                ("claimed_success", models.BooleanField(null=True)),
                ("held", models.BooleanField(null=True)),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="lanes.ticket",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="audit",
            name="report",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="audits",
                to="lanes.report",
            ),
        ),
        migrations.CreateModel(
            name="Reviewer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("knowledge", models.TextField(blank=True, default="")),
                ("paths", models.TextField(blank=True, default="")),
                ("is_on", models.BooleanField(default=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviewers",
                        to="lanes.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("coder", "Coder"),
                            ("explorer", "Explorer"),
                            ("reviewer", "Reviewer"),
                            ("planner", "Planner"),
                            ("evaluation", "Evaluation"),
                        ]
                    ),
                ),
                ("agent", models.TextField()),
                ("model", models.TextField(default="")),
                ("account", models.TextField(default="")),
                ("message", models.TextField(default="")),
                ("slot", models.PositiveIntegerField(null=True)),
                ("rules", models.JSONField(default=dict)),
                ("has_outdated_rules", models.BooleanField(default=False)),
                (
                    "started_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("ended_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "ending",
                    models.TextField(
                        choices=[
                            ("complete", "Complete"),
                            ("blocked", "Blocked"),
                            ("needs_decision", "Needs a decision"),
                            ("cap_reached", "Cap reached"),
                            ("stalled", "Stalled"),
                            ("out_of_quota", "Out of quota"),
                            ("crashed", "Crashed"),
                            ("stopped", "Stopped"),
                            ("setup_failed", "Setup failed"),
                            ("handed_off", "Handed off"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="",
                    ),
                ),
                ("reason", models.TextField(default="")),
                (
                    "ordered_ending",
                    models.TextField(
                        choices=[
                            ("complete", "Complete"),
                            ("blocked", "Blocked"),
                            ("needs_decision", "Needs a decision"),
                            ("cap_reached", "Cap reached"),
                            ("stalled", "Stalled"),
                            ("out_of_quota", "Out of quota"),
                            ("crashed", "Crashed"),
                            ("stopped", "Stopped"),
                            ("setup_failed", "Setup failed"),
                            ("handed_off", "Handed off"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="",
                    ),
                ),
                (
                    "declared_ending",
                    models.TextField(
                        choices=[
                            ("complete", "Complete"),
                            ("blocked", "Blocked"),
                            ("needs_decision", "Needs a decision"),
                            ("cap_reached", "Cap reached"),
                            ("stalled", "Stalled"),
                            ("out_of_quota", "Out of quota"),
                            ("crashed", "Crashed"),
                            ("stopped", "Stopped"),
                            ("setup_failed", "Setup failed"),
                            ("handed_off", "Handed off"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="",
                    ),
                ),
                ("declared_reason", models.TextField(default="")),
                ("handoff", models.TextField(default="")),
                ("session", models.TextField(default="")),
                ("last_step", models.TextField(default="")),
                ("last_step_at", models.DateTimeField(null=True)),
                ("turns", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("dollars", models.FloatField(default=0)),
                ("estimated_dollars", models.FloatField(default=0)),
                ("totals", models.JSONField(default=dict)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="lanes.project",
                    ),
                ),
                (
                    "resumes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.run",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="lanes.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("crashes", models.PositiveIntegerField(default=0)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("adversarial", "Adversarial"),
                            ("plan", "Plan"),
                            ("segment", "Segment"),
                            ("final", "Final"),
                        ]
                    ),
                ),
                ("name", models.TextField()),
                ("commit", models.TextField()),
                ("base", models.TextField(default="")),
                ("tree", models.TextField(default="")),
                ("answer", models.TextField(default="")),
                ("verdict", models.TextField(default="")),
                ("criteria", models.JSONField(default=list)),
                ("description", models.TextField(default="")),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("passed", "Passed"),
                            ("changes", "Changes"),
                            ("missing", "Missing"),
                        ],
                        default="",
                    ),
                ),
                ("problem", models.TextField(default="")),
                ("is_replaced", models.BooleanField(default=False)),
                (
                    "plan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="lanes.plan",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="lanes.ticket",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s",
                        to="lanes.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="report",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="reports",
                to="lanes.run",
            ),
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("crashes", models.PositiveIntegerField(default=0)),
                ("path", models.TextField(default="")),
                ("line", models.PositiveIntegerField(null=True)),
                ("problem", models.TextField()),
                ("fix", models.TextField(default="")),
                ("reproduction", models.TextField(default="")),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("untried", "being tried"),
                            ("verifying", "being verified"),
                            ("confirmed", "confirmed"),
                            ("refuted", "refuted"),
                            ("intended", "not a defect"),
                            ("inconclusive", "fails on the base too"),
                            ("unsupported", "no reproduction"),
                            ("unknown", "could not be tried"),
                        ],
                        default="untried",
                    ),
                ),
                ("reason", models.TextField(default="")),
                ("trials", models.JSONField(default=dict)),
                ("tried_on", models.TextField(default="")),
                ("is_fixed", models.BooleanField(default=False)),
                ("dispute", models.TextField(default="")),
                (
                    "ruling",
                    models.TextField(
                        choices=[
                            ("upheld", "Upheld"),
                            ("dismissed", "Dismissed"),
                            ("resolved", "Resolved"),
                        ],
                        default="",
                    ),
                ),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="findings",
                        to="lanes.review",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s",
                        to="lanes.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="consultation",
            name="run",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)s",
                to="lanes.run",
            ),
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.PositiveIntegerField()),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("unknown", "Unknown"),
                            ("paused", "out of quota"),
                        ],
                        default="",
                    ),
                ),
                ("remark", models.TextField(default="")),
                ("last_lines", models.TextField(default="")),
                ("dollars", models.FloatField(default=0)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attempts",
                        to="lanes.release",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="lanes.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ViewedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("blob", models.TextField()),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="viewed_files",
                        to="lanes.ticket",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(fields=["state", "project"], name="lanes_ticke_state_3951cd_idx"),
        ),
        migrations.AddIndex(
            model_name="ticket",
            index=models.Index(
                fields=["project", "state", "changed_at"], name="lanes_ticke_project_ec29b2_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resumed_at", None)), fields=("project",), name="one_freeze"
            ),
        ),
        migrations.AddConstraint(
            model_name="filelock",
            constraint=models.UniqueConstraint(fields=("project", "path"), name="one_holder"),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_action"),
        ),
        migrations.AddConstraint(
            model_name="pullrequest",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")),
                fields=("ticket",),
                name="one_open_pull_request",
            ),
        ),
        migrations.AddIndex(
            model_name="release",
            index=models.Index(
                fields=["state", "is_dismissed"], name="lanes_relea_state_4898a9_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                condition=models.Q(("owed_note", ""), _negated=True),
                fields=["id"],
                name="owed_notes",
            ),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(
                condition=models.Q(("outcome", "waiting")),
                fields=("ticket",),
                name="one_approval_waits",
            ),
        ),
        migrations.AddConstraint(
            model_name="reviewer",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_reviewer"),
        ),
    ]
