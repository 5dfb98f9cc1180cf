from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from chaidweb.accounts import owner_sign_in_path

PASSWORD = "말 battery staple"


@pytest.fixture
def user(user, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    user.set_password(PASSWORD)
    user.is_staff = True
    user.save()
    return user


def sign_in(password, url="/sign-in/", name="analyst", **request):
    return Client(**request).post(url, {"username": name, "password": password})


def let_pass(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


def test_a_password_signs_in_until_signing_out(user):
    client = sign_in(PASSWORD).client
    assert client.get("/").status_code == 200

    client.post("/sign-out/")

    assert client.get("/").status_code == 302


@pytest.mark.parametrize("url", ["/sign-in/", "/admin/login/"])
def test_five_failures_pause_one_account_at_one_address(user, django_user_model, url):
    django_user_model.objects.create_user("second", password=PASSWORD)

    assert [sign_in("wrong", url).status_code for _ in range(5)] == [200, 200, 200, 200, 429]

    assert "Try again in 5 minutes" in sign_in(PASSWORD).text
    assert sign_in(PASSWORD, "/admin/login/").status_code == 429
    assert sign_in(PASSWORD, name="second").status_code == 302
    assert sign_in(PASSWORD, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_attempts_during_a_pause_do_not_prolong_it(user):
    for _ in range(5):
        sign_in("wrong")
    let_pass(4)
    assert sign_in("wrong").status_code == 429

    let_pass(2)

    assert sign_in(PASSWORD).status_code == 302


def change(client, new, old=PASSWORD):
    return client.post("/password/", {"old_password": old, "new_password1": new, "new_password2": new})


def test_a_new_password_signs_out_other_browsers(client):
    elsewhere = sign_in(PASSWORD).client

    change(client, "another long one")

    assert [client.get("/").status_code, elsewhere.get("/").status_code] == [200, 302]
    assert [sign_in(PASSWORD).status_code, sign_in("another long one").status_code] == [200, 302]


@pytest.mark.parametrize("new", ["x7!kq", "8273645509182", "qwertyuiop", "analyst123"])
def test_a_weak_password_is_refused(client, new):
    assert list(change(client, new).context["form"].errors) == ["new_password2"]


def test_a_change_needs_the_old_password(client):
    assert list(change(client, "another long one", old="").context["form"].errors) == ["old_password"]


def test_the_link_signs_in_the_owner_once(db):
    link = owner_sign_in_path()

    users = [Client().get(link, follow=True).context["user"].username for _ in range(7)]

    assert users == ["owner", *[""] * 6]
    assert Client().get(owner_sign_in_path()).url == "/"


def test_the_owner_sets_a_first_password(db):
    change(Client().get(owner_sign_in_path()).client, PASSWORD, old="")

    assert sign_in(PASSWORD, name="owner").status_code == 302


def test_an_expired_link_tells_how_to_get_another(db, settings):
    settings.SESAME_MAX_AGE = -1

    response = Client().get(owner_sign_in_path(), follow=True)

    assert not response.context["user"].is_authenticated
    assert "has expired" in response.text
    assert "chaidweb link" in response.text
