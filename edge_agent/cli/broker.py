"""`lissom broker`"""

import shlex
import shutil
from pathlib import Path

import click
from click.core import ParameterSource

NOT_RUNNING = (
    "No broker is running from this folder on this machine, so this takes effect when it starts. "
    "One that runs elsewhere needs the folder's new files, and SIGHUP."
)


@click.command(short_help="Make a study's keys, and its broker's configuration.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="The name or IP address by which homes reach the broker. "
    "Repeat it for more; pairing files use the first.",
)
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8883, metavar="N", help="Default: 8883."
)
@click.option("--listen", metavar="ADDRESS", help="Listen on this IP address only. Default: all.")
@click.option(
    "--renew",
    is_flag=True,
    help="Give an existing study's broker a new certificate, adding any --host. "
    "Nobody has to be enrolled again.",
)
def broker(
    folder: Path, hosts: tuple[str, ...], port: int, listen: str | None, renew: bool
) -> None:
    """Make a study: its keys, and a Mosquitto configuration with TLS and no anonymous access.

    \b
    Example:
      lissom broker study --host broker.example.org
      mosquitto -c study/mosquitto.conf
    """
    from edge_agent.study.certificates import SERVER_YEARS
    from edge_agent.study.folder import create_study, open_study
    from edge_agent.study.mosquitto import CONFIGURATION

    if renew:
        source = click.get_current_context().get_parameter_source("port")
        if listen or source is not ParameterSource.DEFAULT:
            raise click.UsageError("--renew changes neither --port nor --listen.")
        with open_study(folder) as study:
            told = study.certify(hosts)
        click.echo(f"Certified {', '.join(study.roll.hosts)} for {SERVER_YEARS} years.")
        click.echo(f"New pairing files will name {study.url}. Earlier ones stay good.")
        click.echo("The running broker has been told." if told else NOT_RUNNING)
        return
    if not hosts:
        raise click.UsageError("Say with --host by what name or address homes reach the broker.")
    study = create_study(folder, hosts, port, listen)
    # Debian keeps it off an ordinary user's PATH.
    hidden = not shutil.which("mosquitto") and shutil.which("mosquitto", path="/usr/sbin")
    start = [hidden or "mosquitto", "-c", str(study.folder / CONFIGURATION)]
    click.echo(
        f"Made a study at {study.url}. Its keys are in {folder}: keep it private and backed up.\n"
        f"Start the broker:  {shlex.join(start)}\n"
        f"Enrol a home:      lissom enrol {shlex.quote(str(folder))} home"
    )
