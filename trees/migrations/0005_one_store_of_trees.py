from typing import Any

from django.db import migrations, models


def key() -> Any:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def link(to: str, related_name: str, null: bool = True) -> Any:
    return models.ForeignKey(to, models.CASCADE, null=null, related_name=related_name)


class Migration(migrations.Migration):
    dependencies = [("trees", "0004_readings_of_earlier_work")]

    operations = [
        migrations.CreateModel(
            name="StoredTree",
            fields=[
                ("id", key()),
                ("run", link("trees.run", "trees")),
                ("trial", link("trees.trial", "trees")),
                ("kind", models.CharField(choices=[("full", "Full"), ("sampled", "Sampled")], max_length=16)),
                ("content", models.BinaryField()),
                ("summary", models.BinaryField(null=True)),
                ("partner", link("trees.storedtree", "+")),
            ],
            options={"ordering": ("pk",)},
        ),
        migrations.CreateModel(
            name="NodeCandidates",
            fields=[
                ("id", key()),
                ("tree", link("trees.storedtree", "candidates", null=False)),
                ("node", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
            ],
            options={
                "verbose_name_plural": "node candidates",
                "constraints": [
                    models.UniqueConstraint(fields=("tree", "node"), name="candidates_once_a_node")
                ],
            },
        ),
        migrations.AddField("trial", "size", models.PositiveBigIntegerField(default=0)),
    ]
