"""What the wearer can tell the agent from a terminal."""

from pathlib import Path

import click

from edge_agent.cli.options import WholeNumber, chosen_home, home_option
from edge_agent.messages.commands import LONGEST_MINUTES

RATING = WholeNumber(0, 10)
MINUTES = WholeNumber(0, LONGEST_MINUTES)


@click.command()
@click.option("--pain", type=RATING, metavar="0-10")
@click.option("--worry", type=RATING, metavar="0-10")
@click.option("--confidence", type=RATING, metavar="0-10")
@click.option("--note", default="", metavar="TEXT")
@click.option("--skip", "put_off", flag_value="skip", help="Skip the question that is waiting.")
@click.option("--snooze", "put_off", flag_value="snooze", help="Be asked again in a while.")
@home_option()
def answer(note: str, put_off: str | None, home: Path | None, **ratings: int | None) -> None:
    """Say how you feel, whether or not Lissom has asked. With no options, it asks in turn.

    \b
    Examples:
      lissom answer
      lissom answer --pain 6 --note "after the shopping"
    """
    given = {question: rating for question, rating in ratings.items() if rating is not None}
    if put_off and (given or note):
        raise click.UsageError(f"--{put_off} takes no ratings or note.")

    from edge_agent.cli import wearer_talk

    if put_off:
        wearer_talk.put_off(chosen_home(home), "skip" if put_off == "skip" else "snooze")
    else:
        wearer_talk.answer(chosen_home(home), given, note)


@click.command()
@click.option(
    "--false-alarm", is_flag=True, help="The last fall was no fall. Any time later will do."
)
@home_option()
def ok(false_alarm: bool, home: Path | None) -> None:
    """Say "I'm OK" after a fall.

    \b
    Examples:
      lissom ok
      lissom ok --false-alarm
    """
    from edge_agent.cli import wearer_talk

    (wearer_talk.false_alarm if false_alarm else wearer_talk.im_ok)(chosen_home(home))


@click.command(short_help='Say whether "more careful than your usual" was right.')
@click.argument("really", type=click.Choice(["yes", "no"], case_sensitive=False), metavar="yes|no")
@home_option()
def careful(really: str, home: Path | None) -> None:
    """Say whether Lissom was right when it last said "more careful than your usual".

    \b
    Example:
      lissom careful no
    """
    from edge_agent.cli import wearer_talk

    wearer_talk.careful(chosen_home(home), really=really == "yes")


@click.command("help-me")
@home_option()
def help_me(home: Path | None) -> None:
    """Say "I need help" after a fall. It tells you whether anyone can be reached.

    \b
    Example:
      lissom help-me
    """
    from edge_agent.cli import wearer_talk

    wearer_talk.help_me(chosen_home(home))


@click.command()
@click.argument("minutes", type=MINUTES, default=60)
@home_option()
def mute(minutes: int, home: Path | None) -> None:
    """Silence all but a fall for an hour, or for MINUTES. 0 ends that, and lifts quiet hours.

    \b
    Examples:
      lissom mute 90
      lissom mute 0
    """
    from edge_agent.cli import wearer_talk

    wearer_talk.mute(chosen_home(home), minutes)


@click.command("bad-day")
@click.option("--off", is_flag=True, help="Go back to the full plan.")
@home_option()
def bad_day(off: bool, home: Path | None) -> None:
    """Ease today's exercises, questions and cues.

    \b
    Example:
      lissom bad-day
    """
    from edge_agent.cli import wearer_talk

    wearer_talk.bad_day(chosen_home(home), on=not off)


@click.command(short_help="Play music that follows how you move.")
@click.argument("minutes", type=MINUTES, default=10)
@home_option()
def music(minutes: int, home: Path | None) -> None:
    """Have the running agent play music that follows how you move, for ten MINUTES. 0 stops it.

    \b
    Example:
      lissom music 5
    """
    from edge_agent.cli import wearer_talk

    wearer_talk.music(chosen_home(home), minutes)
