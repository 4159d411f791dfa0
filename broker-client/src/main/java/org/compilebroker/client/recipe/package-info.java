/** The recipe: what to cache, as {@code broker.toml} and the flags say it. This package only finds and parses. */
package org.compilebroker.client.recipe;
