/** HTCondor. */
package org.compilebroker.client.scheduler.condor;
