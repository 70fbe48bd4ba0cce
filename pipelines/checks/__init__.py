"""The data checks that guard publishing, and `onrecord verify`."""
