"""The topics of the camera drivers."""

from lmm3dp_cameras.ros.capture import COLOR, DEPTH, IMAGE_QOS, INFO
from lmm3dp_cameras.ros.sensors import RosSensors

__all__ = ["COLOR", "DEPTH", "IMAGE_QOS", "INFO", "RosSensors"]
