from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("trees", "0006_move_trees")]

    operations = [
        migrations.DeleteModel("Rivals"),
        migrations.DeleteModel("Tree"),
        migrations.DeleteModel("Timing"),
        migrations.RemoveField("run", "summary"),
        migrations.RemoveField("trial", "packed"),
    ]
