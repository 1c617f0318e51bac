#include <stddef.h>
#include <string.h>
#include <math.h>
#include <stdint.h>
#define F(i,n) for (int i=0;i<(n);i++)
void swap_rows(double**u,double**v,int n,int T){F(t,T){for(int i=1;i<n-1;i++)for(int j=1;j<n-1;j++)v[i][j]=u[i-1][j]+u[i][j+1];double**x=u;u=v;v=x;}}
float*rot3(float*p,float*c,float*x,int n,int T){F(t,T){for(int i=1;i<n-1;i++)for(int j=1;j<n-1;j++)x[i*n+j]=c[i*n+j-n]+c[i*n+j+1]-p[i*n+j];float*q=p;p=c;c=x;x=q;}return c;}
void pick(float*a,float*b,int n,int T){F(t,T){float*s=t%2?b:a,*d=t%2?a:b;for(int i=1;i<n-1;i++)for(int j=1;j<n-1;j++)d[i*n+j]=s[i*n+j-n]+s[i*n+j+1];}}
void mask(float a[512][512],float b[512][512]){F(i,512)F(j,512)b[i][j]=a[(i+1)&511][j]+a[i][(j+511)%512];}
void either(int n,const float*a,const float*b,const int*m,float*c){F(j,n)F(i,n){float x;if(m[i*n+j])x=a[i*n+j];else x=b[j*n+i];c[i*n+j]=x;}}
void sym(int n,const float*a,const float*b,float*c){F(i,n)F(j,n){float s=0;F(k,n)s+=(k<=i?a[i*n+k]:a[k*n+i])*b[k*n+j];c[i*n+j]=s;}}
void concat(int n,int m,const float*a,const float*b,const float*w,float*c){F(i,n)F(j,n){float s=0;F(k,2*m)s+=(k<m?a[i*m+k]:b[i*m+k-m])*w[j*2*m+k];c[i*n+j]=s;}}
void dpmax(int n,int*d,const char*s){for(int i=1;i<n;i++)for(int j=1;j<n;j++){int x;if(d[i*n+j-1]>d[i*n+j-n])x=d[i*n+j-1];else if(s[i]==s[j])x=d[i*n+j-n-1];else x=d[i*n+j-n];d[i*n+j]=x;}}
typedef struct{int w,h;uint8_t*p;}img;
static void row(const img*s,img*d,int y){for(int x=0;x<s->w;x++)d->p[x*d->w+y]=s->p[y*s->w+x];}
void by_rows(const img*s,img*d){for(int y=0;y<s->h;y++)row(s,d,y);}
typedef struct{int n;int*a,*b,*c;}im;
static void arow(im*m,int i,int k){for(int j=0;j<m->n;j++)m->c[i*m->n+j]+=m->a[i*m->n+k]*m->b[k*m->n+j];}
void int_rows(im*m){F(i,m->n)F(k,m->n)arow(m,i,k);}
static double at(const double*a,int n,int i,int j){if(i<0||i>=n||j<0||j>=n)return 0;return a[i*n+j];}
void zero_pad(int n,const double*a,double*b){F(i,n)F(j,n)b[i*n+j]=at(a,n,i-1,j)+at(a,n,i+1,j)+at(a,n,i,j-1)+at(a,n,i,j+1);}
static int wrap(int i,int n){return (i%n+n)%n;}
void torus(int n,const double*a,double*b){F(i,n)F(j,n)b[i*n+j]=a[wrap(i-1,n)*n+j]+a[i*n+wrap(j+1,n)];}
void prev_idx(int n,const double*a,double*b){F(j,n)for(int i=0,p=n-1;i<n;p=i++)b[i*n+j]=a[p*n+j]-a[i*n+j];}
void col_walk(int n,int m,const double*a,double*s){F(j,m){double t=0;for(const double*p=a+j;p<a+(size_t)n*m;p+=m)t+=*p;s[j]=t;}}
void idx_walk(int n,int m,const double*a,double*s){F(j,m){double t=0;for(int p=j;p<n*m;p+=m)t+=a[p];s[j]=t;}}
void collapsed(int n,int m,int k,const float*a,const float*b,float*c){F(p,n*m){int i=p/m,j=p%m;float s=0;F(q,k)s+=a[i*k+q]*b[q*m+j];c[p]=s;}}
void tri_bump(int n,const double*a,const double*x,double*y){F(i,n){double s=0;for(int j=0;j<=i;j++)s+=*a++*x[j];y[i]=s;}}
void do_while(int n,const double*a,const double*b,double*c){int i=0;do{int j=0;do{double s=0;int k=n;do{--k;s+=a[i*n+k]*b[k*n+j];}while(k);c[i*n+j]=s;}while(++j!=n);}while(++i<n);}
void strided_pad(int H,int W,int K,int s,int d,int p,int oh,int ow,const float*x,const float*w,float*y){F(i,oh)F(j,ow){float t=0;F(u,K){int a=i*s-p+u*d;if(a<0||a>=H)continue;F(v,K){int b=j*s-p+v*d;if(b>=0&&b<W)t+=x[a*W+b]*w[u*K+v];}}y[i*ow+j]=t;}}
typedef struct{int rows,cols;double*d;}mat;
void guarded_ptr(mat*a,mat*b,mat*c){F(i,a->rows)F(k,a->cols){double t=a->d[i*a->cols+k];if(t!=0)F(j,b->cols)c->d[i*c->cols+j]+=t*b->d[k*b->cols+j];}}
void floyd_skip(int n,int**d){F(k,n)F(i,n){if(d[i][k]==1<<30)continue;F(j,n)if(d[i][k]+d[k][j]<d[i][j])d[i][j]=d[i][k]+d[k][j];}}
void sw_mode(int n,int mode,const float*a,const float*b,float*c){F(i,n)F(j,n){float s=0;F(k,n)s+=a[i*n+k]*b[k*n+j];switch(mode){case 0:break;case 1:s=s>0?s:0;break;case 2:s=tanhf(s);break;}c[i*n+j]=s;}}
void fnptr(int n,float(*f)(float),const float*a,const float*b,float*c){F(i,n)F(j,n){float s=0;F(k,n)s+=a[i*n+k]*b[k*n+j];c[i*n+j]=f(s);}}
void stride_ok(int h,int w,int c,const uint8_t*s,int ss,uint8_t*d,int ds){F(x,w)F(y,h)memcpy(d+x*ds+y*c,s+y*ss+x*c,c);}
