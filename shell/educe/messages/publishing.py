"""What a visitor of a published site reads before its pages can run."""

from educe.messages.message import Wording

LOADING = Wording("web.published.loading", "Getting ready. Your answers will stay on this device.")
FAILED = Wording("web.published.failed", "Sorry, something went wrong. Reload the page to try again.")
NO_SCRIPT = Wording(
    "web.published.no-script", "This site runs on your own device, and needs JavaScript to do so."
)
