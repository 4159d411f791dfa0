/** Any compiler, driven by the recipe's {@code build}. */
package org.compilebroker.client.runtime.custom;
