/** Which job this process is part of, what the job was given, and how to submit one. Each scheduler is a sub-package. */
package org.compilebroker.client.scheduler;
