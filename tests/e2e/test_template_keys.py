"""Keys, certificates and password hashes are new each time, so they are checked by the tools that will read them."""
import ctypes
import ctypes.util
import itertools
import math
import re

import pytest

CERTIFICATES = """
{{- $key := genPrivateKey "ecdsa" }}
{{- $edwards := genPrivateKey "ed25519" }}
{{- $ca := genCA "authority" 30 }}
{{- $other := genCAWithKey "other" 30 $edwards }}
{{- $custom := buildCustomCert (b64enc $other.Cert) (b64enc $other.Key) }}
{{- $ips := list "10.0.0.1" "::1" "::ffff:10.0.0.2" }}
{{- $hosts := list "web.test" "*.web.test" }}
ca: {{ toJson $ca }}
other: {{ toJson $other }}
signed: {{ genSignedCert (repeat 70 "n") $ips $hosts 2 $ca | toJson }}
by-other: {{ genSignedCertWithKey "é_*" $ips $hosts 2 $custom $key | toJson }}
own: {{ genSelfSignedCert "web.test" nil nil 2 | toJson }}
nameless: {{ genSelfSignedCertWithKey "" nil $hosts 2 $key | toJson }}
"""
ISSUERS = {"signed": "ca", "by-other": "other", "own": "own", "nameless": "nameless"}
DAY = 86400


@pytest.fixture
def render(make_chart):
    """render(hookrun, template) gives the one document that the template makes."""
    return lambda tool, template: tool("template", make_chart(files={"templates/a.yaml": template})).documents()[0]


@pytest.fixture
def openssl(program):
    return program("openssl")


def test_certificates_verify(hookrun, render, openssl, tmp_path):
    pairs = render(hookrun, CERTIFICATES)
    for name, pair in pairs.items():
        (tmp_path / name).write_text(pair["Cert"])
        assert openssl("x509", "-in", name, "-noout", "-pubkey").stdout == \
            openssl("pkey", "-pubout", input=pair["Key"]).stdout
    for name, issuer in ISSUERS.items():
        openssl("verify", "-check_ss_sig", "-purpose", "sslserver", "-CAfile", issuer, name)
        openssl("x509", "-in", name, "-checkend", 2 * DAY - 600)
        openssl("x509", "-in", name, "-checkend", 2 * DAY + 600, status=1)
    openssl("verify", "-CAfile", "ca", "-verify_hostname", "a.web.test", "-verify_ip", "10.0.0.2", "signed")
    openssl("verify", "-CAfile", "other", "signed", status=2)


READ_LATE = """
{{- range until 20000 }}{{ $unread := genSignedCert "unread" nil nil 1 (genCA "unread" 1) }}{{ end }}
{{- $ca := genCA "authority" 30 }}
{{- $first := genSignedCert "first" nil nil 2 $ca }}
{{- $second := genSignedCert "second" nil nil 2 $ca }}
first: {Key: {{ quote $first.Key }}, Cert: {{ quote $first.Cert }}}
second: {{ (dict "pair" $second | toJson | fromJson).pair | toJson }}
ca: {{ toJson $ca }}
{{- define "print" }}{{ template "dot" (genSelfSignedCert "printed" nil nil 1) }}{{ end }}
{{- define "dot" }}{{ . }}{{ end }}
printed: {{ include "print" . | quote }}
"""


def test_keys_are_made_when_read_and_are_sound_and_unrelated(hookrun, render, openssl, tmp_path):
    """The keys that nothing reads would take an hour."""
    pairs = render(hookrun, READ_LATE)
    assert re.fullmatch(r"(?s)\{-----BEGIN CERT.*-----END RSA PRIVATE KEY-----\n\}", pairs.pop("printed"))
    moduli = []
    for name, pair in pairs.items():
        (tmp_path / name).write_text(pair["Cert"])
        checked = openssl("rsa", "-check", "-noout", "-modulus", input=pair["Key"]).stdout
        assert "RSA key ok" in checked
        assert openssl("x509", "-in", name, "-noout", "-modulus").stdout in checked
        moduli.append(int(re.search("Modulus=(.*)", checked)[1], 16))
    openssl("verify", "-CAfile", "ca", "first", "second")
    assert [modulus.bit_length() for modulus in moduli] == [2048] * 3
    assert all(math.gcd(*pair) == 1 for pair in itertools.combinations(moduli, 2))


def test_certificates_have_the_fields_of_helms(hookrun, helm, render, openssl):
    def fields(tool):
        described = {}
        for name, pair in render(tool, CERTIFICATES).items():
            text = openssl("x509", "-noout", "-text", "-nameopt", "oneline,show_type", "-certopt",
                           "no_serial,no_validity,no_sigdump", input=pair["Cert"]).stdout
            described[name] = re.sub(r"(?m)^ +([0-9a-fA-F]{2}:?)+\n", "", text), pair["Key"].splitlines()[0]
        return described

    assert fields(hookrun) == fields(helm)


@pytest.mark.parametrize("kind, label, size", [
    ("rsa", "RSA PRIVATE KEY", "(4096 bit"),
    ("dsa", "DSA PRIVATE KEY", "(2048 bit"),
    ("ecdsa", "EC PRIVATE KEY", "P-256"),
    ("ed25519", "PRIVATE KEY", "ED25519"),
])
def test_private_keys_are_sound(hookrun, render, openssl, kind, label, size):
    key = render(hookrun, f'key: {{{{ genPrivateKey "{kind}" | quote }}}}')["key"]
    assert key.startswith(f"-----BEGIN {label}-----\n")
    assert size in openssl("pkey", "-check", "-noout", "-text", input=key).stdout


def test_bcrypt_hashes_match_their_password_only(hookrun, helm, render):
    crypt = ctypes.CDLL(ctypes.util.find_library("crypt")).crypt
    crypt.restype = ctypes.c_char_p
    for tool in (hookrun, helm):
        hashes = render(tool, 'a: {{ bcrypt "pässword" }}\nb: {{ htpasswd "me" "pässword" | trimPrefix "me:" }}')
        assert hashes["a"] != hashes["b"]
        for hashed in map(str.encode, hashes.values()):
            assert crypt("pässword".encode(), hashed) == hashed
            assert crypt(b"password", hashed) != hashed


def test_helm_decrypts_what_we_encrypt(hookrun, helm, render):
    encrypted = render(hookrun, 'a: {{ encryptAES "key" "a message of more than one block" | quote }}')["a"]
    assert render(helm, f'a: {{{{ decryptAES "key" "{encrypted}" }}}}') == {"a": "a message of more than one block"}
