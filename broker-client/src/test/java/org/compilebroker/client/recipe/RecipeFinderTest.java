package org.compilebroker.client.recipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecipeFinderTest {
    private static final int ROOT = 0;
    private static final int USER = 7701;
    private static final int STRANGER = 7702;

    @TempDir
    private Path scratch;

    private Path project;
    private Path work;
    private int self;

    @BeforeEach
    void makeFolders() throws IOException {
        project = scratch.resolve("project");
        work = Files.createDirectories(project.resolve("runs/1"));
        self = (Integer) Files.getAttribute(work, "unix:uid");
    }

    @Test
    void theNearestRecipeGoverns() throws IOException {
        recipeIn(scratch, self);
        Path nearest = recipeIn(project, self);

        assertThat(RecipeFinder.find(work, self)).contains(nearest);
    }

    @Test
    void aStrangersRecipeInAParentIsPassedOver() throws IOException {
        recipeIn(project, STRANGER);
        assertThat(RecipeFinder.find(work, USER)).isEmpty();

        Path own = recipeIn(scratch, USER);
        assertThat(RecipeFinder.find(work, USER)).contains(own);
    }

    @Test
    void rootsRecipeInAParentGoverns() throws IOException {
        Path sites = recipeIn(scratch, ROOT);

        assertThat(RecipeFinder.find(work, USER)).contains(sites);
    }

    @Test
    void theRecipeInTheWorkingDirectoryGovernsWhoeverOwnsIt() throws IOException {
        Path colleagues = recipeIn(work, STRANGER);

        assertThat(RecipeFinder.find(work, USER)).contains(colleagues);
    }

    private Path recipeIn(Path folder, int owner) throws IOException {
        assumeTrue(owner == self || self == ROOT || "true".equals(System.getenv("CI")), "chown needs root");
        return Files.setAttribute(Files.createFile(folder.resolve(RecipeFinder.FILE_NAME)), "unix:uid", owner);
    }
}
