"""This module defines the roles that a token can have, and what each of them includes."""

from enum import StrEnum


class Role(StrEnum):
    """A role is what a route asks of its caller."""

    VIEW = "view"
    SEND = "send"
    HANDLE = "handle"
    ADMIN = "admin"

    @property
    def included(self) -> frozenset["Role"]:
        """Return the roles that the holder of this one has, itself among them."""
        return frozenset(Role if self is Role.ADMIN else {self, Role.VIEW} if self is Role.HANDLE else {self})
