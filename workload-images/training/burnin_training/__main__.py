import sys

from burnin_training.events import emit
from burnin_training.settings import Place, parse_settings

settings, place = parse_settings(), Place.from_environment()
try:
    from burnin_training.rank import run_rank
except Exception as error:
    # Importing touches no device, so this is the image's fault.
    message = f"PyTorch does not load: {error}"[:400]
    emit(place.rank, {"event": "obstacle", "reason": "ToolMissing", "message": message})
    sys.exit(1)
sys.exit(run_rank(settings, place))
