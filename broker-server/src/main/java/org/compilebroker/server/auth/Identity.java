package org.compilebroker.server.auth;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;
import org.compilebroker.key.Digest;

/** A broker's secrets. They are made at its first start and kept, so that running jobs outlive a restart. */
public record Identity(PrivateKey privateKey, X509Certificate certificate, Token ownerToken, Token adminToken) {
    /** Of all signatures, RSA's is the cheapest to verify in a client's fresh JVM. */
    private static final String ALGORITHM = "RSA";

    private static final int KEY_BITS = 2048;

    public static Identity generate() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
            generator.initialize(KEY_BITS);
            KeyPair keys = generator.generateKeyPair();
            X509Certificate certificate = certificateFrom(SelfSignedCertificate.encode(keys, Instant.now()));
            return new Identity(keys.getPrivate(), certificate, Token.random(), Token.random());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java cannot make an RSA certificate", e);
        }
    }

    private static X509Certificate certificateFrom(byte[] der) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
    }

    public static Identity fromJson(JsonObject json) throws MalformedMessageException {
        Base64.Decoder base64 = Base64.getDecoder();
        try {
            return new Identity(
                    KeyFactory.getInstance(ALGORITHM)
                            .generatePrivate(new PKCS8EncodedKeySpec(base64.decode(json.text("privateKey")))),
                    certificateFrom(base64.decode(json.text("certificate"))),
                    new Token(json.text("ownerToken")),
                    new Token(json.text("adminToken")));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new MalformedMessageException("its key or certificate is damaged");
        }
    }

    public JsonObject toJson() {
        Base64.Encoder base64 = Base64.getEncoder();
        return new JsonObject()
                .put("privateKey", base64.encodeToString(privateKey.getEncoded()))
                .put("certificate", base64.encodeToString(certificateDer()))
                .put("ownerToken", ownerToken.reveal())
                .put("adminToken", adminToken.reveal());
    }

    /** What clients pin. */
    public Digest fingerprint() {
        return Digest.of(certificateDer());
    }

    private byte[] certificateDer() {
        try {
            return certificate.getEncoded();
        } catch (CertificateException e) {
            throw new IllegalStateException("a certificate that was read from DER cannot be written as DER", e);
        }
    }

    @Override
    public String toString() {
        return "Identity[" + fingerprint().abbreviated() + "]";
    }
}
