package org.compilebroker.server.auth;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;

/**
 * Writes the one X.509 certificate that a broker needs (RFC 5280, section 4.1). The JDK has no public way to do so, and
 * a library for it would add 9 MB to the install.
 */
final class SelfSignedCertificate {
    private static final int INTEGER = 0x02;
    private static final int BIT_STRING = 0x03;
    private static final int UTC_TIME = 0x17;
    private static final int GENERALIZED_TIME = 0x18;
    private static final int SEQUENCE = 0x30;
    private static final int LONG_LENGTH = 0x80;

    private static final byte[] VERSION_3 = HexFormat.of().parseHex("a003020102");
    private static final byte[] SHA256_WITH_RSA = HexFormat.of().parseHex("300d06092a864886f70d01010b0500");
    private static final byte[] NO_UNUSED_BITS = {0};
    private static final Duration LIFETIME = Duration.ofDays(100 * 365);

    private SelfSignedCertificate() {}

    /** In DER. It is valid from a day before {@code now}, for hosts whose clocks are behind. */
    static byte[] encode(KeyPair rsaKeys, Instant now) throws GeneralSecurityException {
        byte[] name = new X500Principal("CN=compile-broker").getEncoded();
        byte[] serial = element(INTEGER, BigInteger.valueOf(now.toEpochMilli()).toByteArray());
        byte[] validity = element(SEQUENCE, time(now.minus(Duration.ofDays(1))), time(now.plus(LIFETIME)));
        byte[] publicKey = rsaKeys.getPublic().getEncoded();
        byte[] body = element(SEQUENCE, VERSION_3, serial, SHA256_WITH_RSA, name, validity, name, publicKey);

        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(rsaKeys.getPrivate());
        signature.update(body);
        return element(SEQUENCE, body, SHA256_WITH_RSA, element(BIT_STRING, NO_UNUSED_BITS, signature.sign()));
    }

    private static byte[] time(Instant instant) {
        OffsetDateTime utc = instant.atOffset(ZoneOffset.UTC);
        boolean shortYear = utc.getYear() < 2050;
        String text = DateTimeFormatter.ofPattern(shortYear ? "uuMMddHHmmss'Z'" : "uuuuMMddHHmmss'Z'", Locale.ROOT)
                .format(utc);
        return element(shortYear ? UTC_TIME : GENERALIZED_TIME, text.getBytes(US_ASCII));
    }

    private static byte[] element(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            content.writeBytes(part);
        }
        int length = content.size();
        ByteArrayOutputStream element = new ByteArrayOutputStream();
        element.write(tag);
        if (length > 0xff) {
            element.write(LONG_LENGTH | 2);
            element.write(length >> Byte.SIZE);
        } else if (length >= LONG_LENGTH) {
            element.write(LONG_LENGTH | 1);
        }
        element.write(length);
        element.writeBytes(content.toByteArray());
        return element.toByteArray();
    }
}
