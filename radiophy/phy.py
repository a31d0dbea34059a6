"""What every PHY provides."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from radiophy.source import Analysis, Held, Limits, Mask, Measurement, Piece, S, Source
from radiophy.types import Fields, Frame, Samples

__all__ = ["Analysis", "Limits", "Mask", "Measurement", "Phy", "S"]


class Phy(Source[S]):
    channels_hz: ClassVar[tuple[float, ...]]
    link_type: ClassVar[int]
    """Its number in pcap files."""
    longest_packet_s: ClassVar[float]
    findable: ClassVar[bool] = True
    """Whether a scan can look for it without being told its format."""
    stands_out: ClassVar[bool] = False
    """Whether every packet that decodes is 1 MHz wide, and adds half to the noise there.

    A scan then skips the lulls.
    """
    told: ClassVar[frozenset[str]] = frozenset()
    """The settings that a real receiver is given. It finds the others by itself."""

    @abstractmethod
    def modulate(self, octets: bytes, settings: S, sample_rate_hz: float) -> Samples:
        """One packet at unit power, with its ramps."""

    @abstractmethod
    def demodulate(self, samples: Samples, sample_rate_hz: float, settings: S) -> list[Frame]:
        """Every packet near zero frequency. Only the `told` settings that were set are used."""

    def piece(self, octets: bytes, settings: S, sample_rate_hz: float) -> Piece:
        return Held(self.modulate(octets, settings, sample_rate_hz), sample_rate_hz)

    @abstractmethod
    def analyse(self, samples: Samples, sample_rate_hz: float, frame: Frame) -> Analysis:
        """Measure a frame that was heard in these samples against the standard."""

    @abstractmethod
    def parse(self, frame: Frame) -> Fields:
        """The frame's fields, as far as they can be read. Never raises on bad bytes."""

    def harm(self, octets: bytes) -> str | None:
        """What this packet is, if it exists to deny service to others."""
        return None

    def pcap_record(self, frame: Frame) -> bytes:
        return frame.octets

    def listeners(self, center_hz: float | None, stated: Fields) -> Iterable[Fields]:
        """The receiver settings worth trying on a channel."""
        return [stated]

    def receiver_settings(self, settings: S) -> S:
        """Only what a real receiver would be told of a transmitter's settings."""
        return self.settings_type(**{name: getattr(settings, name) for name in self.told})
