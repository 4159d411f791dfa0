/** The admin listener's routes: what the broker is doing, for the person who runs it. */
package org.compilebroker.server.admin;
