"""What the activity model tells apart at each step: a posture, and a phase of movement."""

from edge_agent.messages.events import ActivityLabel

POSTURES: tuple[ActivityLabel, ...] = ("lying", "sitting", "standing", "walking", "other")
LYING, SITTING, STANDING, WALKING, OTHER = range(5)

PHASES = ("none", "stand_to_sit", "sit_to_stand", "bend_down", "bend_up")
NONE, STAND_TO_SIT, SIT_TO_STAND, BEND_DOWN, BEND_UP = range(5)
