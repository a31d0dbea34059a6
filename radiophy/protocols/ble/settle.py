"""Works out the BLE values that a request implies or leaves open."""

from radiophy.draft import Draft
from radiophy.dsp.octets import counting
from radiophy.errors import Refusal
from radiophy.model import validate
from radiophy.protocol import settle_checksum
from radiophy.protocols.ble import link
from radiophy.protocols.ble.advertising_data import BEACON_FIELDS, AdvertisingData
from radiophy.protocols.ble.pdu import PATTERNS
from radiophy.protocols.ble.spec import DATA_FIELDS, LEGACY_DATA_LIMIT, dtm_interval_s

_PLACEHOLDER = "a placeholder"
_BEACON_DEFAULTS = {
    "uuid": "52616469-6f4d-4173-b465-720000000001",
    "major": 1,
    "minor": 1,
    "namespace": "526164696f4d61737465",
    "instance": "000000000001",
    "url": "https://example.com/",
    "battery_mv": 3000,
    "temperature_c": 20.0,
    "advertising_count": 0,
    "uptime_s": 0.0,
}
_TRAITS = {  # Connectable, scannable.
    "ADV_NONCONN_IND": (False, False),
    "ADV_IND": (True, True),
    "ADV_SCAN_IND": (False, True),
    "ADV_DIRECT_IND": (True, False),
}


def settle(draft: Draft) -> None:
    if (bit_rate := draft.take("bit_rate_bps")) is not None:
        modes = {1e6: "1M", 2e6: "2M", 5e5: "S2", 1.25e5: "S8"}
        if bit_rate not in modes:
            raise Refusal(
                f"BLE has no rate of {bit_rate / 1e6:g} Mb/s; use 0.125, 0.5, 1 or 2 Mb/s."
            )
        draft.derive("mode", modes[bit_rate], "from the bit rate")
    if draft.take("coded"):
        if draft.get("mode") in ("1M", "2M"):
            raise Refusal(f"The request names both LE Coded and LE {draft['mode']}; keep one.")
        draft.default("mode", "S8", "the coding that every LE Coded receiver has")
    draft.default("mode", "1M", "every BLE receiver has LE 1M")
    if draft.take("band", "2.4") != "2.4":
        raise Refusal("BLE is in the 2.4 GHz band only; leave the band out.")
    if draft.take("bandwidth_hz", 1e6) not in (1e6, 2e6):
        raise Refusal(
            "A BLE channel is 2 MHz wide; leave the bandwidth out, or call it the sample rate."
        )
    if (units := draft.take("interval_units")) is not None:
        draft.derive("period_s", round(units * 625e-6, 9), f"{units} units of 0.625 ms")
    if (rf_channel := draft.take("rf_channel")) is not None:
        if not 0 <= rf_channel <= 39:
            raise Refusal(f"BLE has no RF channel {rf_channel}; use 0 to 39.")
        draft.derive("channels", (list(link.CHANNELS_HZ)[rf_channel],), f"RF channel {rf_channel}")

    kind = _settle_pdu(draft)
    _settle_channels(draft, kind)
    if kind == "DTM":
        _settle_test(draft)
    elif kind == "DATA":
        _settle_data_pdu(draft)
    elif kind != "RAW":
        _settle_advertising(draft, kind)
    init = draft.get("crc_init", link.ADVERTISING_CRC_INIT)
    settle_checksum(draft, 3, lambda body: link.crc(body, init & 0xFFFFFF))
    draft.default("period_s", 0.1, "quick for a scanner to find, and light on the band")


def _settle_pdu(draft: Draft) -> str:
    if "octets" in draft:
        return draft.derive("pdu", "RAW", "exact bytes were given")
    legacy = draft.take("legacy")
    if "pdu" not in draft:
        if "pattern" in draft:
            draft.derive("pdu", "DTM", "a test pattern was named")
        elif "access_address" in draft and draft["access_address"] != link.ADVERTISING_ADDRESS:
            draft.derive("pdu", "DATA", "the access address is not the advertising one")
        elif "target_address" in draft:
            draft.derive("pdu", "ADV_DIRECT_IND", "a target was named")
        elif not legacy and (draft["mode"] != "1M" or "aux_channel" in draft):
            draft.derive("pdu", "ADV_EXT_IND", "only extended advertising has this PHY or channel")
    if draft.get("pdu") == "ADV_EXT_IND":
        if legacy or draft.take("scannable"):
            raise Refusal(
                "Extended advertising here is neither legacy nor scannable; "
                "ask for ADV_SCAN_IND on LE 1M, or leave that out."
            )
        draft.default("connectable", False, "nothing here can answer a connection")
    elif draft.get("pdu", "ADV_IND") in _TRAITS:
        wanted = draft.take("connectable"), draft.take("scannable")
        candidates = [draft["pdu"]] if "pdu" in draft else list(_TRAITS)[:3]
        fitting = [
            kind
            for kind in candidates
            if all(want in (None, has) for want, has in zip(wanted, _TRAITS[kind], strict=True))
        ]
        if not fitting:
            raise Refusal(
                f"{' or '.join(candidates)} cannot be connectable={wanted[0]} and "
                f"scannable={wanted[1]}; "
                "ADV_IND is both, ADV_SCAN_IND only scannable, and ADV_NONCONN_IND neither."
            )
        if wanted == (None, None):
            draft.default("pdu", fitting[0], "nothing here can answer a scan or a connection")
        else:
            scannable_only = wanted == (None, True) and "ADV_SCAN_IND" in fitting
            draft.derive(
                "pdu", "ADV_SCAN_IND" if scannable_only else fitting[0], "from who may answer it"
            )
    return draft["pdu"]


def _settle_channels(draft: Draft, kind: str) -> None:
    if kind == "DTM":
        draft.default("channels", (17,), "2440 MHz, the middle of the band")
    elif kind == "DATA":
        draft.default("channels", (0,), "the first data channel")
    else:
        draft.default(
            "channels", (37,), "scanners visit it in turn, and one channel needs no retuning"
        )


def _settle_test(draft: Draft) -> None:
    if draft.get("access_address") == link.TEST_ADDRESS:
        draft.take("access_address")
    if draft.get("payload") in PATTERNS:  # A pattern of ones and zeros also reads as hex.
        draft.derive("pattern", draft.take("payload"), "the payload")
    draft.default("pattern", "PRBS9", "the pattern of the receiver tests")
    length = draft.default("payload_length", 37, "the length that every device supports")
    if "period_s" not in draft:
        draft.derive(
            "period_s", dtm_interval_s(length, draft["mode"]), "Direct Test Mode's spacing"
        )


def _settle_data_pdu(draft: Draft) -> None:
    draft.default("access_address", 0x50654A9B, _PLACEHOLDER)
    draft.default("crc_init", link.ADVERTISING_CRC_INIT, _PLACEHOLDER)
    length = draft.take("payload_length")
    payload = draft.default("payload", counting(min(length or 0, 256)).hex(), "counting bytes")
    if length is not None and len(payload) != 2 * length:
        raise Refusal(f"The payload cannot be {length} bytes; give that many, at most 251.")
    draft.default("llid", 2 if payload else 1, "the start of a message, or an empty PDU")


def _settle_advertising(draft: Draft, kind: str) -> None:
    if draft.get("access_address") == link.ADVERTISING_ADDRESS:
        draft.take("access_address")
    draft.default(
        "address", "c2:52:4d:00:00:01", "a static random address, which belongs to nobody"
    )
    is_static = draft["address"][:1].lower() in "cdef"
    draft.default(
        "address_type", "random" if is_static else "public", "judged by the address's top bits"
    )
    if kind == "ADV_DIRECT_IND":
        draft.default("target_address", "c2:52:4d:00:00:02", _PLACEHOLDER)
        return
    if kind == "ADV_EXT_IND":
        draft.default("set_id", 0, "the first advertising set")
    if (
        "uuid" in draft
        and {"payload", "service_data"} & draft.values.keys()
        and "beacon" not in draft
        and "company_id" not in draft
    ):
        draft.derive("service_data_uuid", draft.take("uuid"), "the UUID given with the data")
    if "payload" in draft:
        owner = "manufacturer_data" if "company_id" in draft else "advertising_data"
        owner = "service_data" if "service_data_uuid" in draft else owner
        draft.derive(owner, draft.take("payload"), "the payload")
    if "advertising_data" not in draft:
        _settle_beacon(draft)
        _settle_content(draft, kind)


def _settle_beacon(draft: Draft) -> None:
    eddystone = draft.take("eddystone")
    for beacon, names in BEACON_FIELDS.items():
        if "beacon" not in draft and (
            named := (names - {"measured_power_dbm", "uuid"}) & set(draft.values)
        ):
            draft.derive("beacon", beacon, f"only it has {min(named)}")
    if eddystone and draft.default("beacon", "eddystone-uid", "the basic frame") == "ibeacon":
        raise Refusal("One packet cannot be both an iBeacon and Eddystone; ask for one.")
    if "uuid" in draft.fields() and draft.get("beacon") != "ibeacon":
        draft.derive(
            "service_uuids", (draft.take("uuid"),), "a UUID outside an iBeacon is a service"
        )
    for name in sorted(BEACON_FIELDS.get(draft.get("beacon"), ())):
        if name == "measured_power_dbm":
            claim = -59 if draft["beacon"] == "ibeacon" else -18
            draft.default(name, claim, "the usual claim of a 0 dBm beacon; not this radio's level")
        else:
            draft.default(name, _BEACON_DEFAULTS[name], _PLACEHOLDER)


def _settle_content(draft: Draft, kind: str) -> None:
    if "manufacturer_data" in draft:
        draft.default("company_id", 0xFFFF, "the identifier kept for tests")
    if "service_data" in draft and "service_data_uuid" not in draft:
        if len(draft.get("service_uuids", ())) != 1:
            raise Refusal("Which service is the service data for? Give one UUID with it.")
        draft.derive("service_data_uuid", draft["service_uuids"][0], "the one service named")
    nameless = draft.take("nameless")
    content = {name: value for name, value in draft.fields().items() if name in DATA_FIELDS}
    if not content.keys() - {"flags", "name_is_shortened"} and not (nameless or draft.complete):
        content["name"] = draft.default("name", "RadioMaster", "a name to look for in a scanner")
    has_room = (
        kind == "ADV_EXT_IND"
        or len(validate(AdvertisingData, content).encode_data()) <= LEGACY_DATA_LIMIT - 3
    )
    wanted = draft.take("with_flags")
    if wanted or (wanted is None and has_room and kind != "SCAN_RSP" and not draft.complete):
        draft.default("flags", 0x06, "discoverable, and LE only")
