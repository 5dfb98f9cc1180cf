import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import trees.models.access


class Migration(migrations.Migration):
    dependencies = [
        ("trees", "0002_versions_and_shelved_corrections"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Extract",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("stage", models.TextField(blank=True)),
                ("share", models.FloatField(default=0, verbose_name="share done")),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claims", models.PositiveIntegerField(default=0, editable=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("started", models.DateTimeField(blank=True, null=True)),
                ("ended", models.DateTimeField(blank=True, null=True)),
                ("reading", models.PositiveIntegerField(editable=False, null=True)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("side", models.PositiveSmallIntegerField()),
                ("node", models.PositiveIntegerField()),
            ],
            options={
                "ordering": ("-pk",),
                "abstract": False,
            },
            bases=(trees.models.access.Guarded, models.Model),
        ),
        migrations.RemoveConstraint(
            model_name="scoring",
            name="one_scoring_of_a_dataset",
        ),
        migrations.AddField(
            model_name="audit",
            name="reading",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="audit",
            name="size",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="comparison",
            name="reading",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="fingerprints",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="dataset",
            name="reading",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="dataset",
            name="upload_size",
            field=models.PositiveBigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="experiment",
            name="reading",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="experiment",
            name="tally",
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="reading",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="verifies",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="scoring",
            name="reading",
            field=models.PositiveIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="extract",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="trees.dataset"
            ),
        ),
        migrations.AddField(
            model_name="extract",
            name="owner",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="extract",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="extracts", to="trees.run"
            ),
        ),
    ]
