package org.compilebroker.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.ColorScheme;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.Lease;
import org.compilebroker.client.protocol.Routes;
import org.compilebroker.key.Key;
import org.compilebroker.server.Tree;
import org.compilebroker.server.WireClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The dashboard in a real Chromium. Each test leaves a screenshot in {@code target/screenshots}. */
class DashboardIT {
    private static final double PATIENCE_MILLIS = 90_000;

    private static Playwright playwright;
    private static Browser browser;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final List<String> complaints = new ArrayList<>();
    private AdminApi admin;
    private Page page;

    @BeforeAll
    static void startBrowser() {
        Path chromium = Outside.program("chromium");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(chromium)
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--disable-quic",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));
        PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    }

    @AfterAll
    static void stopBrowser() {
        if (playwright != null) {
            playwright.close();
        }
    }

    @BeforeEach
    void openPage() throws IOException {
        sandbox.broker().start("--lease-ttl", "10m");
        admin = AdminApi.of(sandbox.broker());
        page = browser.newPage();
        page.setDefaultTimeout(PATIENCE_MILLIS);
        page.onPageError(complaints::add);
        page.onConsoleMessage(message -> complaints.add(message.text()));
    }

    @AfterEach
    void theConsoleIsEmpty(TestInfo test) {
        Path file = Sandbox.HOME
                .resolveSibling("screenshots")
                .resolve(test.getTestMethod().orElseThrow().getName() + ".png");
        page.screenshot(new Page.ScreenshotOptions().setPath(file).setFullPage(true));
        page.close();
        assertThat(complaints).isEmpty();
    }

    @Test
    void aLeaseAppearsAndTurnsIntoAnArtifactWithoutAReload() throws IOException {
        page.navigate(
                sandbox.broker().installation().run("status", "--link").out().strip());
        expect("#leases").containsText("Nothing is being built");
        expect("#hit-rate .empty").isVisible();
        assertThat(page.url()).doesNotContain(admin.token());
        page.onLoad(reloaded -> complaints.add("the page was loaded again"));
        GatedBuild build = new GatedBuild(sandbox);
        String recipe = build.project().folder().getFileName().toString();

        List<Running> nodes = List.of(build.holdOn("n1"), build.fetchOn("n2"));
        expect("#leases tbody tr").containsText(recipe);
        expect("#leases .waiting").hasText("1");

        build.open();
        String key = Running.finishAll(nodes).get(0).key();
        expect("#artifacts tbody tr").containsText(key.substring(0, 12));
        expect("#leases").containsText("Nothing is being built");
        expect("#figures").containsText("50%");
        expect("#hit-rate .empty").isHidden();
        expect("#warmth button.warm").containsText("1 hit");
        expect("#misses").containsText("No earlier build");
    }

    @Test
    void aCompileBecomesAnEntryThatASearchFindsAndAUserGetsATokenAndAQuota() throws IOException {
        String step = "sim.physics.step(array(float64, 2d, C), array(float64, 2d, C), array(float64, 1d, C), float64)";
        try (WireClient client = sandbox.broker().installation().client()) {
            client.want("n1", step, "sim.analysis.energy(float64)");
            client.want("n2", step, step);
            signIn();
            expect("#compiles tbody tr").hasCount(2);
            expect("#compiles .waiting").hasText("2");
            expect("#leases").isEmpty();

            client.commitEntry(step, Tree.of("step")).ok();
            client.commitEntry("sim.physics.force(float64)", Tree.of("force")).ok();
            client.want("n2", step);
        }
        expect("#compiles tbody tr").hasCount(1);
        expect("#figures").containsText("1 entry loaded · 2 compiled");
        expect("#entries tbody tr").hasCount(2);
        page.fill("#entry-search", "physics.step");
        expect("#entries tbody tr").hasCount(1);

        manageATokenAndAQuota();
    }

    private void manageATokenAndAQuota() throws IOException {
        page.click("#new-token");
        page.fill("dialog [name=namespace]", "physics");
        press("Enter");
        Path file = page.waitForDownload(() -> page.click("dialog a")).path();
        assertThat(JsonObject.parse(Files.readAllBytes(file)).names()).contains("address", "fingerprint", "token");
        press("Escape");

        page.click("#namespaces [data-id=physics] button");
        page.fill("dialog [name=quota]", "20");
        press("Enter");
        expect("dialog .problem").containsText("give a size with its unit");
        page.fill("dialog [name=quota]", "20G");
        press("Enter");
        expect("#namespaces [data-id=physics]").containsText("of 20 GiB");
        complaints.removeIf(complaint -> complaint.contains("400"));

        page.click("#tokens button");
        page.click("dialog button.danger");
        expect("#tokens").containsText("No tokens");
    }

    @Test
    void searchPinAndDeleteWorkByKeyboardUnderAProxysSubPath() throws IOException {
        String wanted = Tree.key("key 3").abbreviated();
        try (WireClient client = sandbox.broker().installation().client()) {
            for (int i = 0; i < 12; i++) {
                client.publish(Tree.key("key " + i), Tree.of("file " + i), false);
            }
        }
        try (SubPathProxy proxy = new SubPathProxy(admin.url())) {
            page.navigate(proxy.url() + "/");
            expect("#token").isFocused();
            page.keyboard().insertText(admin.token());
            press("Enter");
            expect("#artifacts").containsText("1–10 of 12");
            expect("#search").isVisible();

            press("/");
            assertThat(page.evaluate("() => (search.dispatchEvent(new Event('input')), artifacts.inert)"))
                    .isEqualTo(true);
            page.keyboard().type(wanted);
            expect("#artifacts tbody tr").hasCount(1);
            press("Tab", "Tab", "Tab", "Enter");
            expect("#artifacts .pinned").isVisible();
            assertThat(admin.call("GET", "/status").count("pinned")).isOne();
            expect("#notice").containsText("nbody of owner (" + wanted + ") is pinned");

            press("Tab", "Enter");
            expect("dialog").containsText(wanted);
            press("Tab", "Enter");
            expect("#artifacts").containsText("No artifact matches");
            assertThat(admin.list("artifacts")).hasSize(11);
            assertThat(complaints).isEmpty();

            // Without the slash, the browser asks for files outside the sub-path until the page has added it.
            page.navigate(proxy.url());
            expect("#artifacts").containsText("1–10 of 11");
            page.navigate("about:blank");
            complaints.clear();
        }
    }

    @Test
    void revokePassesTheLeaseToAWaiterAndTheHoldersJobGoesOn() throws IOException {
        GatedBuild build = new GatedBuild(sandbox);
        Running holder = build.holdOn("n1");
        Running waiter = build.fetchOn("n2");
        signIn();
        expect("#leases .waiting").hasText("1");

        page.click("#leases button");
        page.click("dialog button.danger");

        waiter.awaitThat("n2 builds", () -> build.builders().contains("n2"));
        expect("#events").containsText("The admin revoked the lease");
        build.openFor("n1");
        assertThat(holder.finish().outcome()).isEqualTo("fallback");
        build.open();
        assertThat(waiter.finish().outcome()).isEqualTo("built");
    }

    @Test
    void revokeSparesWhoeverTookTheLeaseWhileTheDialogWasOpen() throws IOException {
        Key key = Tree.key("passed on");
        try (WireClient client = sandbox.broker().installation().client()) {
            Lease first = client.lease(key, "first");
            signIn();
            page.click("#leases button");
            expect("dialog").containsText("first");
            client.post(key, Routes.Action.RELEASE, first.toJson()).ok();
            Lease second = client.lease(key, "second");

            page.click("dialog button.danger");

            expect("#notice").containsText("second holds a new one, so nothing was revoked");
            client.post(key, Routes.Action.RELEASE, second.toJson()).ok();
            complaints.removeIf(complaint -> complaint.contains("409"));
        }
    }

    @Test
    void aClientsTextStaysTextInTheDarkThemeToo() throws IOException {
        try (WireClient client = sandbox.broker().installation().client()) {
            AwkwardText.send(client);
        }
        page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        signIn();

        for (String panel : List.of(
                "#leases",
                "#compiles",
                "#warmth",
                "#misses table",
                "#artifacts",
                "#entries",
                "#failures pre",
                "#events")) {
            expect(panel).containsText(AwkwardText.MARKUP);
        }
        page.locator("#artifacts button.link").first().click();
        expect("dialog details").containsText(AwkwardText.MARKUP);
        expect("main img, dialog img").hasCount(0);
        expect("html").hasCSS("color-scheme", "dark");
        assertThat(page.title()).isEqualTo("compile-broker");
        press("Escape");

        page.setViewportSize(375, 700);
        Locator pin = page.locator("#artifacts .actions button").first();
        pin.click();
        expect("#artifacts .pinned").hasCount(1);
        pin.dispatchEvent("click", Map.of("detail", 2));
        page.check("#pinned-only");
        expect("#artifacts tbody tr").hasCount(1);
        assertThat(page.locator("html, .wide, .tall")
                        .evaluateAll("all => all.filter(box => box.scrollWidth > box.clientWidth).map(box => box.id)"))
                .as("what scrolls sideways on a phone")
                .isEqualTo(List.of());
    }

    private void signIn() {
        page.navigate(admin.url() + "/#token=" + admin.token());
    }

    private void press(String... keys) {
        Stream.of(keys).forEach(page.keyboard()::press);
    }

    private LocatorAssertions expect(String selector) {
        return PlaywrightAssertions.assertThat(page.locator(selector));
    }
}
