/** What the broker does and has done, for the person who runs it: the REST API, the dashboard and the metrics. */
package org.compilebroker.server.admin;
