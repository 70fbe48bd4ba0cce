"""The records that a change bears on."""
