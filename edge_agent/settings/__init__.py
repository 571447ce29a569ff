"""A home's settings: two commented TOML files, one for the kit and one for the wearer's plan."""

from edge_agent.settings.file import load_settings, save_sensors, settings_path
from edge_agent.settings.plan_file import load_plan, plan_path, start_plan
from edge_agent.settings.schema import SensorSettings, Settings
from edge_agent.toml_file import SettingsError

__all__ = [
    "SensorSettings",
    "Settings",
    "SettingsError",
    "load_plan",
    "load_settings",
    "plan_path",
    "save_sensors",
    "settings_path",
    "start_plan",
]
