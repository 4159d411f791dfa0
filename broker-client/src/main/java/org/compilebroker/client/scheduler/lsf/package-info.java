/** IBM Spectrum LSF. */
package org.compilebroker.client.scheduler.lsf;
