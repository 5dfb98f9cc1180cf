"""CHAID, Exhaustive CHAID, and Park and Cho's method."""

from trees.growing.chaid.method import Chaid, ExhaustiveChaid, ParkCho

METHODS = (Chaid(), ExhaustiveChaid(), ParkCho())
