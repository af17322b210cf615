"""Single sign-on proves who someone is. It takes an account or an invitation to come in."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from accounts.actions import links
from accounts.errors import Refused
from accounts.models import Link, User


@dataclass(frozen=True)
class Claims:
    subject: str
    email: str
    verified: bool
    name: str


@transaction.atomic
def admit(claims: Claims, link: Link | None = None) -> User:
    """The account of the person whom the provider vouches for. `link` is their invitation or set-up link."""
    identity = {"issuer": settings.OIDC_ISSUER, "subject": claims.subject}
    user = User.objects.filter(**{f"identities__{name}": value for name, value in identity.items()}).first()
    if user is None:
        if not (claims.email and claims.verified):
            raise Refused("The sign-on provider did not confirm your email address. Tell your admin.")
        user = User.objects.filter(email=claims.email, simulated=False).first()
        if user is None:
            if link is None:
                raise Refused(f"{claims.email} has no account here. Ask an admin for an invitation.")
            name = (claims.name or claims.email)[:100]
            user, link = links.sign_up(link, name=name, email=claims.email, password=None), None
        elif user.identities.filter(issuer=settings.OIDC_ISSUER).exists():
            raise Refused(f"The account of {claims.email} belongs to another identity at the provider.")
        user.identities.create(**identity)
        # Anyone invited could have typed this address. Only the provider has shown whose it is.
        user.set_unusable_password()
        links.save_password(user, "sign_on.connected", "Began to use single sign-on, and no password.")
    if not user.is_active:
        raise Refused("This account has been closed.")
    if link and link.project:
        links.join(link, user)
    return user
