/** Grid Engine and its descendants. */
package org.compilebroker.client.scheduler.gridengine;
