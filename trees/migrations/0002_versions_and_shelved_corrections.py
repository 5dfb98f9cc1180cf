from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trees", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="shelved",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="run",
            name="place",
            field=models.CharField(
                blank=True, choices=[("chosen", "Chosen"), ("left", "Left")], editable=False, max_length=8
            ),
        ),
    ]
