// A module that the pages load on demand.
export const title = 'Yearly report';
