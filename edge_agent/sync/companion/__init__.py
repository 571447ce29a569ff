"""The link between an agent and the wearer's own app. See docs/companion-link.md."""
