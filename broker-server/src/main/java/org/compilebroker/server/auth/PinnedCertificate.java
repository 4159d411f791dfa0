package org.compilebroker.server.auth;

import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.compilebroker.key.Digest;

/** Trusts one certificate and no authority, as clients do. For the commands that talk to a running broker. */
public final class PinnedCertificate implements X509TrustManager {
    private final Digest fingerprint;

    private PinnedCertificate(Digest fingerprint) {
        this.fingerprint = fingerprint;
    }

    public static SSLSocketFactory sockets(Digest fingerprint) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(null, new TrustManager[] {new PinnedCertificate(fingerprint)}, null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java has no TLS 1.3", e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (!Digest.of(chain[0].getEncoded()).equals(fingerprint)) {
            throw new CertificateException("the certificate is not this broker's");
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("clients are known by their tokens");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
